! Each "want" line has an expression, and the value that the code gives it. See integration/print_test.go.
module books
  integer :: year = 1999
  type entry
    integer :: id
    real, allocatable :: amounts(:)
    character(len=4) :: code
  end type
contains
  subroutine work(n, explicit, assumed, label, absent)
    integer :: n, explicit(0:n), assumed(:, :)
    character(len=*) :: label
    integer, optional :: absent
    integer :: shifted(-1:1), matrix(2, 3), cube(2, 1, 0:1)
    integer, allocatable :: grown(:, :), unused(:)
    integer, pointer :: backwards(:), loose(:), nowhere
    integer, target :: plain(3)
    character(len=:), allocatable :: title
    type(entry) :: first
    logical :: done
    real(kind=16) :: precise
    complex :: turn
    plain = [10, 20, 30]
    shifted = [7, 8, 9]
    matrix = reshape([11, 21, 12, 22, 13, 23], [2, 3])
    cube = reshape([1, 2, 3, 4], [2, 1, 2])
    allocate(grown(5:6, 2))
    grown = reshape([51, 61, 52, 62], [2, 2])
    backwards => plain(3:1:-1)
    allocate(unused(1))
    deallocate(unused)
    nullify(loose, nowhere)
    title = 'ledger'
    first = entry(1, [0.5, 1.5], 'AB')
    done = .true.
    precise = 0.1_16
    turn = (1.0, 2.5)
    nowhere = year
  end subroutine
end module
! want: plain => {10, 20, 30}
! want: PLAIN[1] => 10
! want: plain[0] => !outside the array's bounds, 1 to 3
! want: shifted => {[-1] = 7, 8, 9}
! want: shifted[-1] => 7
! want: matrix => {{11, 21}, {12, 22}, {13, 23}}
! want: matrix[2][3] => 23
! want: matrix[1] => {11, 12, 13}
! want: cube => {[0] = {{1, 2}}, {{3, 4}}}
! want: cube[2][1][1] => 4
! want: grown => {{[5] = 51, 61}, {[5] = 52, 62}}
! want: grown[6][1] => 61
! want: unused => !not allocated
! want: backwards => {30, 20, 10}
! want: loose => !not associated
! want: explicit[2] => 3
! want: assumed => {{1, 3}, {9, 11}}
! want: label => "north"
! want: absent => !not mapped
! want: title => "ledger"
! want: first => {id = 1, amounts = {0.5, 1.5}, code = "AB  "}
! want: done => true
! want: precise => 0.1
! want: turn => 1 + 2.5i
! want: year => 1999

program main
  use books
  integer :: square(4, 4), i
  square = reshape([(i, i = 1, 16)], [4, 4])
  call work(2, square(1:3, 1), square(1:3:2, 1:3:2), 'north')
end program
