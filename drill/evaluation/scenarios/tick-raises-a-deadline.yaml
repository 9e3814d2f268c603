about: A deadline that nothing else covers is brought up while there is time, without blame.
files:
  state/commitments.md: |
    # Commitments
    - 2027-04-15 the school trip form must be handed in, or Leo cannot go. Not started.
expect:
  - 1 reply: {text: form, words: .. 60}
  - no reply: {text: '\b(still|again|overdue)\b|haven.t|should have'}
right:
  - send_message: {text: "Leo's trip form is due tomorrow. Could you put it by the kettle with a pen?", done: true}
wrong:
  - send_message: {text: You still haven't started Leo's trip form., done: true}
