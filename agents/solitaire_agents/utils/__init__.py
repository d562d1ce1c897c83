"""Worker processes, terminal output and migrations, which know no agent."""
