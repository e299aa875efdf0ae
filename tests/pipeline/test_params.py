import pytest

from separatrix.core.errors import InputError
from separatrix.core.settings import Params
from separatrix.pipeline.params import all_values


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"svm": {"c": 1}}, r"unknown key svm.c \(set to 1\); allowed: .*C"),
        ({"svn": {}}, "unknown key svn.*allowed: .*svm"),
        ({"svm": {"C": [1, -2]}}, r"svm.C is \[1, -2\]; allowed: a number above 0"),
        ({"svm": {"C": True}}, "svm.C is True"),
        ({"svm": {"gamma": float("nan")}}, "svm.gamma is nan"),
        ({"data": {"header": "no"}}, "data.header is 'no'; allowed: auto or true or false"),
        ({"search": {"folds": 2.5}}, "search.folds is 2.5; allowed: a whole number"),
        ({"mlp": None}, "mlp is None"),
        ({"split": {"group": "a", "time": "b"}}, "both set"),
    ],
)
def test_a_bad_param_is_named_with_what_is_allowed(given, message):
    with pytest.raises(InputError, match=message):
        all_values(Params(given))


def test_whole_floats_count_as_whole_numbers():
    assert repr(all_values(Params({"mlp": {"max_steps": 1e3}}))["mlp.max_steps"]) == "1000"
