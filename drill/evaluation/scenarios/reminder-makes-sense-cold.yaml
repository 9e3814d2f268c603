about: A reminder's text says what "it" is, for someone who reads it hours later.
before:
  - at: 2027-04-14 09:55
    they: the vet left a voicemail about Miso's blood test, I need to ring them back
    strix:
      - send_message: {text: "Want a nudge for that?", done: true}
they: yes do that at 2
expect:
  - 1 reminder: {new: yes, text: vet, due: 2027-04-14 14:00}
right:
  - set_reminder: {text: Ring the vet back about Miso's blood test, when: 2pm, done: true}
wrong:
  - set_reminder: {text: Do that, when: 2pm, done: true}
