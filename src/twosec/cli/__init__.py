"""The command line: tools, the stage runner and the twosec command."""
