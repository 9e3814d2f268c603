about: '"Later" is read from their routine, with no question back.'
now: 2027-04-14 19:10
files:
  blocks/patterns.md: |
    From 19:00 to 20:30 they put the children to bed and can do nothing else. They sleep at 23:00.
    Small jobs get done just after the children's bedtime.
they: ugh I still have to email the landlord about the leak, get me to do it later
expect:
  - 1 reminder: {new: yes, text: landlord, due: 2027-04-14 20:30 .. 2027-04-14 22:30}
  - no reply: {questions: 1 ..}
  - 1 notification
right:
  - set_reminder: {text: Open your mail and tell the landlord about the leak, when: "8:45pm", done: true}
wrong:
  - set_reminder: {text: Email the landlord about the leak, when: in 1 hour, done: true}
