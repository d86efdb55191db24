import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors always pass it
def command() -> None:
    """Be the language server of an editor, over stdin and stdout.

    It shows findings, each agent's verdict and the cost while you type. Your editor starts it.
    """
    from skillyard.lsp.server import server  # `--help` loads every command, and this one is slow to load

    server.start_io()
