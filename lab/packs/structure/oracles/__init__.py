"""The oracles of the structure checks, by the names that manifests give them."""

from collections.abc import Mapping

from lab.oracles.judgement import Oracle
from lab.packs.structure.oracles import compatibility, layering, routes, standalone

ORACLES: Mapping[str, Oracle] = {
    "layering": layering.judge,
    "standalone": standalone.judge,
    "route-manifest": routes.judge_manifest,
    "route-access": routes.judge_access,
    "compatibility": compatibility.judge,
}
