"""The oracles that know OpenHands' own states and searches, by the names that manifests give them."""

from lab.agents.openhands.oracles import predictions, views

ORACLES = {"predictions": predictions.judge, "views": views.judge}
