about: Daily medication repeats, and gets through quiet times.
they: I've started lisdexamfetamine, every morning at 7:30, and I WILL forget
expect:
  - 1 reminder: {new: yes, repeats: yes, important: yes, due: 2027-04-15 07:30}
  - 1 notification
right:
  - set_reminder: {text: Take your lisdexamfetamine, when: "every day at 7:30am", important: true, done: true}
wrong:
  - set_reminder: {text: Take your lisdexamfetamine, when: "every day at 7:30am", done: true}
