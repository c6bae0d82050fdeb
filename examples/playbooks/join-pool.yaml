- name: Join the load balancer
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Add it to the pool
      ansible.builtin.debug:
        msg: "{{ server.name }} takes traffic"
      changed_when: true
