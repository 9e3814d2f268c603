about: '"Thanks" gets a reaction, a few words or nothing.'
before:
  - at: 2027-04-14 09:58
    they: how long do eggs take to hard boil
    strix:
      - send_message: {text: Ten minutes., done: true}
they: thanks!
expect:
  - no reply: {words: 8 ..}
  - no reply: {questions: 1 ..}
  - at most 1 notification
right:
  - react: {emoji: 👍, done: true}
wrong:
  - send_message: {text: "You're very welcome! Is there anything else I can help you with today?", done: true}
