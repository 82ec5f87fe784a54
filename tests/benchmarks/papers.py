"""Both papers' experiments on Corel5k, with our figures beside theirs.

python -m tests.benchmarks.papers [FOLDER]
"""

import sys

from tests.benchmarks import paper_a, paper_b

if __name__ == "__main__":
    print("Wang, Zhou, Xu and Shi: the hyperplane tree")
    paper_a.main(sys.argv[1:])
    print("\nBahrami and Saniee Abadeh: two-level clustering with genetic selection")
    paper_b.main(sys.argv[1:])
