"""What runs in the capped child process. Of Strix it imports only the readers of calendars and documents."""
