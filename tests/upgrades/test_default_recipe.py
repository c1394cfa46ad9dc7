"""The migration that makes projects follow the default recipe."""

import pytest
from django.db import connection
from django.db.migrations.loader import MigrationLoader

from patterns.engine.recipe import AUTOMATIC, AUTOMATIC_RECIPE, PROFILES, DistillationConfig, Recipe
from patterns.models import Setup
from patterns.training.recipes import load_setup, resolve_recipe
from tests.factories import make_project
from tests.upgrades.migration_state import run_data_migration

MIGRATION = ("patterns", "0025_follow_default_recipe")
OLD_DEFAULT_RECIPE = Recipe(PROFILES["correctopt"], DistillationConfig(2_000_000, 2.0, 1.45, scaled=True))


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_only_a_project_that_chose_the_default_gets_the_new_one(project):
    tuned_project = make_project("Slovak")
    Setup.objects.create(project=project, name=AUTOMATIC, recipe=OLD_DEFAULT_RECIPE.as_dict())
    Setup.objects.create(project=tuned_project, name="tuned", recipe=OLD_DEFAULT_RECIPE.as_dict())
    run_data_migration(*MIGRATION, MigrationLoader(connection).project_state(MIGRATION).apps)
    assert resolve_recipe(load_setup(project)) == AUTOMATIC_RECIPE
    assert resolve_recipe(load_setup(tuned_project)) == OLD_DEFAULT_RECIPE
