import re

import pytest

from kemgen.families import shipped_kernels
from kemgen.targets.twins import headers_beside

OF_ONE_ISA = {path.name for path in shipped_kernels("*/*.h")}


@pytest.mark.parametrize("kernel", shipped_kernels("*/*.[cS]"), ids=lambda path: path.name)
def test_a_kernel_brings_its_headers_whatever_else_the_component_holds(kernel):
    included = set(re.findall(r'#include "(\w+\.h)"', kernel.read_text())) & OF_ONE_ISA
    assert included <= {header.name for header in headers_beside([kernel])}
