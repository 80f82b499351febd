id: 61ce9ce600b3
status: draft
lang: en
difficulty: easy
subjects: [optics]
stem: What follows 5?
choices:
  - one more
  - none
answer: one more
explanation: ""
