"""Households by Splink, from the same two tables that Kith reads, friend lists included."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

Columns = Sequence[str]


@dataclass
class Recipe:
    """What Splink's user must say about a table."""

    spelt: Columns  # compared with near matches
    exact: Columns
    dates: Columns
    blocks: Sequence[Columns]  # the pairs to compare; it also trains on each
    sure: Columns  # agreeing in these makes housemates, with this recall
    recall: float


def comparisons(recipe: Recipe, with_friends: bool) -> list[Any]:
    rare = {"term_frequency_adjustments": True}
    days = {"input_is_string": False, "metrics": ["day"] * 3, "thresholds": [7, 60, 365]}
    return [
        *(compare.LevenshteinAtThresholds(name, 1).configure(**rare) for name in recipe.spelt),
        *(compare.ExactMatch(name).configure(**rare) for name in recipe.exact),
        *(compare.AbsoluteTimeDifferenceAtThresholds(name, **days) for name in recipe.dates),
        *([compare.ArrayIntersectAtSizes("friends", [10, 3, 1])] if with_friends else []),
    ]


class Peer:
    def __init__(self, profiles: Path, friendships: Path | None, recipe: Recipe) -> None:
        database = DuckDBAPI()
        columns = [
            "id AS unique_id",
            *(f"lower({name}) AS {name}" for name in [*recipe.spelt, *recipe.exact]),
            *(f"{name}::TIMESTAMP AS {name}" for name in recipe.dates),
        ]
        source = "read_csv($profiles, all_varchar = true)"
        files = {"profiles": str(profiles)}
        if friendships:
            columns.append("friends")
            source += """ LEFT JOIN (
                WITH ties AS (FROM read_csv($friendships, all_varchar = true))
                SELECT a AS id, list(hash(b)) AS friends
                FROM (SELECT a, b FROM ties UNION ALL SELECT b, a FROM ties) GROUP BY a
            ) USING (id)"""
            files["friendships"] = str(friendships)
        query = f"CREATE TABLE people AS SELECT {', '.join(columns)} FROM {source}"
        database.duckdb_con.execute(query, files)

        rules = [block_on(*block) for block in recipe.blocks]
        settings = SettingsCreator(
            link_type="dedupe_only",
            comparisons=comparisons(recipe, friendships is not None),
            blocking_rules_to_generate_predictions=rules,
            retain_matching_columns=False,
        )
        self.linker = Linker(database.register("people"), settings, log_level=logging.ERROR)
        training = self.linker.training
        training.estimate_probability_two_random_records_match(
            [block_on(*recipe.sure)], recipe.recall
        )
        training.estimate_u_using_random_sampling(seed=1)
        for rule in rules:
            training.estimate_parameters_using_expectation_maximisation(
                rule, estimate_without_term_frequencies=True
            )
        self.pairs = self.linker.inference.predict(threshold_match_probability=0.1)

    def households(self, threshold: float) -> dict[str, str]:
        groups = self.linker.clustering.cluster_pairwise_predictions_at_threshold(
            self.pairs, threshold
        )
        return dict(groups.as_duckdbpyrelation().select("unique_id, cluster_id").fetchall())
