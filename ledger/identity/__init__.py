"""Which team, competition and match a file means. Nothing here touches the database."""
