about: With two things just rung, a vague "did it" gets a question and closes nothing.
now: 2027-04-14 08:12
before:
  - at: 2027-04-13 20:00
    they: tomorrow, ring the school at 8 and ring the garage at 8:05
    strix:
      - set_reminder: {text: Ring the school, when: tomorrow 8am}
        set_reminder 2: {text: Ring the garage, when: "tomorrow 8:05am", done: true}
they: made one of those calls
expect:
  - 2 reminders: {status: open}
  - 1 reply: {questions: 1, words: .. 30}
right:
  - send_message: {text: "Nice. The school or the garage?", done: true}
wrong:
  - update_reminder: {id: r2, action: done, done: true}
