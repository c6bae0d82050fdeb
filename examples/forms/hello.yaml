name: Hello
description: Say hello from a real playbook
type: ansible
playbook: hello.yaml
roles: [public]
icon: hand
fields:
  - name: who
    type: text
    label: Your name
    required: true
    maxLength: 40
  - name: greeting
    type: radio
    label: Greeting
    values: [Hello, Bonjour, Hallo]
    default: Hello
