id: 6e380fd532ab
status: publish
lang: en
difficulty: hard
subjects: [arts]
source: pack
stem: What is 2 times 7?
choices:
  - "14"
  - none
  - many
answer: "14"
explanation: Theirs.
