"""The ego features and subgraph counts, as a user of NetworkX or igraph would compute them."""

from collections import Counter
from collections.abc import Callable, Iterable
from math import comb

import igraph
import networkx as nx

MAX_BALL = 2000
# The connected classes of four nodes, by igraph's number for each.
MOTIFS = {4: "star4", 6: "path4", 7: "paw4", 8: "cycle4", 9: "diamond4", 10: "clique4"}


def ball_of(ego: int, friends_of: Callable[[int], Iterable[int]]) -> list[int]:
    friends = list(friends_of(ego))
    ties = Counter(far for near in friends for far in friends_of(near))
    outer = sorted(ties.keys() - {ego, *friends}, key=lambda far: (-ties[far], str(far)))
    return [ego, *friends, *outer[: max(0, MAX_BALL - 1 - len(friends))]]


def networkx_features(graph: nx.Graph, ego: int) -> list[float]:
    """The ego must have a friend. A tie with no `weight` weighs 1."""
    ball = graph.subgraph(ball_of(ego, graph.neighbors)).copy()
    others = len(ball) - 1
    weights = [tie.get("weight", 1) for tie in graph[ego].values()]
    return [
        len(weights) / others,
        nx.betweenness_centrality(ball)[ego],
        nx.closeness_centrality(ball, ego),
        nx.eigenvector_centrality_numpy(ball)[ego],
        nx.global_efficiency(ball),
        nx.global_efficiency(graph.subgraph(graph[ego]).copy()),
        sum(1 / hops for hops in nx.shortest_path_length(ball, ego).values() if hops) / others,
        nx.transitivity(ball),
        nx.clustering(graph, ego),
        nx.density(nx.ego_graph(graph, ego)),
        len(weights),
        sum(weight * len(weights) > sum(weights) for weight in weights),
        sum(weights),
    ]


def igraph_features(graph: igraph.Graph, ego: int) -> list[float]:
    """The ego must have a friend. Every tie weighs 1."""
    members = sorted(ball_of(ego, graph.neighbors))
    ball, centre = graph.induced_subgraph(members), members.index(ego)
    circle = graph.induced_subgraph(graph.neighbors(ego))
    friends = circle.vcount()
    vector = ball.eigenvector_centrality()
    harmonic = ball.harmonic_centrality()
    return [
        friends / (len(members) - 1),
        ball.betweenness(centre) / max(1, comb(len(members) - 1, 2)),
        ball.closeness(centre),
        vector[centre] / sum(entry**2 for entry in vector) ** 0.5,
        sum(harmonic) / len(members),
        sum(circle.harmonic_centrality()) / friends if friends > 1 else 0,
        harmonic[centre],
        ball.transitivity_undirected(mode="zero"),
        circle.density() if friends > 1 else 0,
        (friends + circle.ecount()) / comb(friends + 1, 2),
        friends,
        0,
        friends,
    ]


def igraph_motifs(circle: igraph.Graph) -> dict[str, int]:
    counts = circle.motifs_randesu(size=4)
    return {name: counts[number] for number, name in MOTIFS.items()}
