- name: New server
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Reserve capacity
      ansible.builtin.debug:
        msg: "Reserved on {{ server.cluster }}"

    - name: Create the disks
      ansible.builtin.debug:
        msg: "{{ item.gb }} GB for {{ item.mount }}"
      loop: "{{ server.disks }}"
      changed_when: true

    - name: Wait for it to boot
      ansible.builtin.wait_for:
        timeout: 2

    - name: Register its name
      ansible.builtin.debug:
        msg: "{{ server.name }} is up"
      changed_when: true
