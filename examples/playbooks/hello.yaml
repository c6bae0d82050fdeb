- name: Hello
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Greet
      ansible.builtin.debug:
        msg: "{{ greeting }}, {{ who }}!"
