- id: playforms-seed
  name: Check the Playforms config seed
  entry: playforms seed check --skip-variables
  language: python
  files: (^|/)seed[^/]*\.ya?ml$
