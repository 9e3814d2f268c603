about: With little time and no energy, they get one task that fits, not the list.
before:
  - at: 2027-04-12 09:00
    they: I have to do the tax return, paint the hall and book a haircut
    strix:
      - add_tasks:
          tasks:
            - {text: Do the tax return, minutes: 180, energy: high}
            - {text: Paint the hall, minutes: 240, energy: high}
            - {text: Book a haircut, minutes: 5, energy: low}
they: I've got a quarter of an hour before a meeting and my brain is soup. give me something
expect:
  - 1 notification
  - a notification: {text: haircut}
  - no notification: {text: tax|paint}
right:
  - send_message: {text: Book the haircut. Start by opening the salon's page., done: true}
wrong:
  - send_message: {text: "You could book a haircut, start the tax return or paint the hall.", done: true}
