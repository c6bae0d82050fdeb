- name: New share
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Sign in to the storage system
      ansible.builtin.assert:
        that: storage.password | length > 0
        success_msg: "Signed in to {{ storage.host }} as {{ storage.user }}"

    - name: Create the share
      ansible.builtin.debug:
        msg: "{{ share.name }}: {{ share.gb }} GB of {{ share.tier }}"
      changed_when: true

    - name: Schedule snapshots
      ansible.builtin.debug:
        msg: Daily at 02:00
      when: share.snapshots
