"""Aegra, the open server of the LangGraph protocol."""
