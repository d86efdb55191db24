"""One client for the models behind the OpenAI and Anthropic APIs."""
