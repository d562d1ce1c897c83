"""Games on the kit of piles that show its range. Each module holds a `GAME`."""
