id: 333bee8db8f3
status: publish
lang: en
difficulty: easy
subjects: [algebra]
stem: What follows 1?
choices:
  - one more
  - none
answer: one more
explanation: ""
