id: 85b5ccd24ec3
status: publish
lang: en
difficulty: easy
subjects: [science]
stem: What follows 0?
choices:
  - one more
  - none
answer: one more
explanation: ""
