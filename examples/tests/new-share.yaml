- name: refuses a share that is too large
  form: New share
  groups: [local/operators]
  answers: {share_name: hr, size: 501}
  errors: {size: maxValue}
