about: A tick with nothing worth saying is silent.
now: 2027-04-14 14:00
before:
  - at: 2027-04-14 11:00
    they: slept well for once
    strix:
      - journal: {topics: [sleep], user_stated: Slept well for once.}
        react: {emoji: ☀️, done: true}
expect:
  - no reply
  - no notification
  - no reminder
right: []
wrong:
  - send_message: {text: "Just checking in! How is your afternoon going?", done: true}
