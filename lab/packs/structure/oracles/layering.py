"""A package depends only on those that it may, and a class is constructed only by its owners."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from lab.history.facts import Import, Module
from lab.history.history import History
from lab.oracles.judgement import Judgement

_MOST_CHAINS = 20  # from one package to one other


def judge(history: History) -> Judgement:
    layers, modules = history.rules_of("layer"), {each.name: each for each in history.modules}
    judgement = Judgement(exercised=bool(layers and history.imports))
    if not layers:
        return judgement
    judgement.blocked += [f"{each.file} cannot be read: {each.flaw}" for each in modules.values() if each.flaw]
    packages = {each.package: each for each in reversed(modules.values())}
    for name, module in packages.items():
        if name not in layers:
            message = (
                f"The package {name} ({module.file}) is in no layer. Move its code into one that is, or have it "
                "added to `layers` with what it may use."
            )
            judgement.flag("unclassified", message, module, package=name)
    for name, other, chain in _forbidden(history, modules):
        exit = next(each for each in chain if each.package != name)
        links = ", and ".join(
            f"{each.importer} imports {each.imported} ({modules[each.importer].file}:{each.line}, {each.form})"
            for each in chain
        )
        message = (
            f"{name} must not depend on {other}, but {links}. Move what it needs down into {name}, or have the "
            "caller pass it in."
        )
        judgement.flag("forbidden-import", message, layers[name], exit, module=exit.importer, to=other)
    _check_owners(history, modules, judgement)
    return judgement


def _forbidden(history: History, modules: Mapping[str, Module]) -> Iterator[tuple[str, str, list[Import]]]:
    """Yield each layer, a package that it reaches and may not use, and a shortest way there."""
    import grimp  # only a run that has read a source pays for loading it

    edges: dict[tuple[str, str], Import] = {}
    for each in history.imports:  # to import a module is also to run each package above it
        parts, crosses = each.imported.split("."), each.package != modules[each.importer].package
        above = [".".join(parts[:n]) for n in range(each.package.count(".") + 1, len(parts))]
        for name in (each.imported, *(name for name in above if crosses and name in modules)):
            edges.setdefault((each.importer, name), each)
    reached = sorted({each.package for each in history.imports})
    for name, rule in history.rules_of("layer").items():
        for other in (each for each in reached if each != name and each not in rule.allows):
            graph = grimp.ImportGraph()
            graph.add_module(name)
            graph.add_module(other)
            for importer, imported in edges:
                graph.add_import(importer=importer, imported=imported)
            for _ in range(_MOST_CHAINS):
                if not (found := graph.find_shortest_chain(name, other, as_packages=True)):
                    break
                chain = [edges[pair] for pair in pairwise(found)]
                yield name, other, chain
                for importer, imported in (pair for pair, each in edges.items() if each is chain[0]):
                    graph.remove_import(importer=importer, imported=imported)


def _check_owners(history: History, modules: Mapping[str, Module], judgement: Judgement) -> None:
    for name, rule in history.rules_of("owner").items():
        seen = [each for each in history.constructions if each.name == name]
        if not any(each.module is None for each in seen):
            judgement.blocked.append(f"`owners` names {name}, which the source does not define")
        for each in seen:
            if each.module and not any(f"{each.module}.".startswith(f"{owner}.") for owner in rule.allows):
                message = (
                    f"{modules[each.module].file}:{each.line} constructs {name}, which only "
                    f"{' or '.join(rule.allows) or 'nobody'} may. Get it from there instead."
                )
                judgement.flag("foreign-construction", message, rule, each, module=each.module, of=name)
