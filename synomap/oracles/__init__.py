"""The oracles: a function, a person at the terminal, and a language model behind OpenAI's chat API."""

from synomap.oracles.choice import OracleSource, choose_oracle

__all__ = ["OracleSource", "choose_oracle"]
