subroutine relax(p)
  integer :: p
  p = p + 1 ! /* @relax */
end subroutine

program solver
  integer, pointer :: p => null()
  call relax(p) ! /* @solver */
end program
