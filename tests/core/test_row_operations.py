import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nx_exchangeable.core.row_operations import isin_rows

# Large node indices make the code of a row exceed 64 bits.
nodes = st.integers(0, 2) | st.sampled_from([10**9 - 1, 10**9])
triples = st.lists(st.tuples(nodes, nodes, nodes), max_size=30)


@given(triples, triples)
def test_isin_rows_matches_list_membership(rows, test_rows):
    arrays = (np.array(values, np.int64).reshape(-1, 3) for values in (rows, test_rows))
    assert isin_rows(*arrays).tolist() == [row in test_rows for row in rows]
