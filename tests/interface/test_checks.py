"""The record notices each kind of break, and passes over what breaks nobody."""

import fortran_declarations
import promises
import pytest
import python_names

HEADER = """
#define LIMIT 20
enum { SLOW, FAST };
extern "C" int count(const char* name);
namespace space {
struct Point { int x = 0; int y = 0; };
class Shape {
public:
    virtual int area() const = 0;
    virtual int edges() const = 0;
    int twice(int times = 2) const { return times * size_; }
private:
    void helper();
    int size_;
};
}
"""
MODULE = """
module shapes
    private :: helper
    integer, parameter :: SLOW = 0, FAST = 1
    type, bind(c) :: point
        integer :: x, y
    end type
contains
    integer function area(width, &
                          height) ! of a rectangle
        integer, intent(in) :: width, height
        real :: scratch
    end function
    subroutine helper(value)
        logical :: value
    end subroutine
end module
"""


def test_a_record_grows_only_when_told_and_shrinks_only_when_told_so(tmp_path):
    record = tmp_path / "record.txt"
    record.write_text("a\nb\n")
    promises.check(record, "ba")
    with pytest.raises(AssertionError, match=r"public for good.*\n\+ c"):
        promises.check(record, "abc")
    for recording in ("", "additions"):
        with pytest.raises(AssertionError, match=r"breaks.*\n- b"):
            promises.check(record, "a", recording)
    promises.check(record, "cab", "additions")
    assert record.read_text() == "a\nb\nc\n"
    promises.check(record, "a", "everything")
    assert record.read_text() == "a\n"


@pytest.mark.parametrize(
    "old, new, breaks",
    [
        ("LIMIT 20", "LIMIT 21", True),
        ("SLOW, FAST", "SLOW, USUAL, FAST", True),
        ("const char* name", "char* name", True),
        ("int x = 0; int y = 0;", "int y = 0; int x = 0;", True),
        ("int y = 0;", "int y = 0; int z;", True),
        ("int y = 0", "int y = 1", True),
        ("virtual int area", "virtual int first() = 0; virtual int area", True),
        ("times = 2", "times", True),
        ("int twice", "private: int twice", True),
        ("int size_", "long size_", True),
        ("SLOW, FAST", "SLOW, FAST, /* at last */ FASTER", False),
        ("times", "factor", False),
        ("size_", "length_", False),
        ("helper()", "helper(int)", False),
        ("times * size_", "size_ * times", False),
    ],
)
def test_changes_to_a_header(tmp_path, old, new, breaks):
    pytest.importorskip("clang.cindex")
    import c_declarations

    def read(text):
        (tmp_path / "header.hpp").write_text(text)
        return set(c_declarations.read(tmp_path).lines)

    assert old in HEADER
    assert bool(read(HEADER) - read(HEADER.replace(old, new))) == breaks


@pytest.mark.parametrize(
    "old, new, breaks",
    [
        ("FAST = 1", "FAST = 2", True),
        ("x, y", "y, x", True),
        ("height", "depth", True),
        ("intent(in)", "value", True),
        ("private :: helper", "private :: helper, area", True),
        ("private :: helper", "private", True),
        ("scratch", "other", False),
        ("logical", "real", False),
        ("rectangle", "square", False),
    ],
)
def test_changes_to_a_fortran_module(old, new, breaks):
    before, after = (set(fortran_declarations.read(m)) for m in (MODULE, MODULE.replace(old, new)))
    assert old in MODULE and bool(before - after) == breaks


@pytest.mark.parametrize(
    "changed, breaks",
    [
        (lambda b, a, seed=1: 0, True),
        (lambda a, b, seed=2: 0, True),
        (lambda a, b, *, seed=1: 0, True),
        (lambda a, b, seed=1, *, needed: 0, True),
        (lambda a, b, seed=1, optional=0: 0, False),
    ],
)
def test_changes_to_a_python_function(changed, breaks):
    before = set(python_names.describe("f", lambda a, b, seed=1: 0))
    assert bool(before - set(python_names.describe("f", changed))) == breaks
