version: 2
models:
  - name: duty
    description: Who works when.
    meta: {synonyms: [shift]}
    columns:
      - name: staff_id
        description: The person on duty.
        tests:
          - relationships: {to: "ref('staff')", field: id}
