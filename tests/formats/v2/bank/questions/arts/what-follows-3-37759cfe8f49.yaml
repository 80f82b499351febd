id: 37759cfe8f49
status: publish
lang: en
difficulty: easy
subjects: [arts]
stem: What follows 3?
choices:
  - one more
  - none
answer: one more
explanation: ""
