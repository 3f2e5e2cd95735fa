%define COUNT 4
section .text
global sum
sum:    xor eax, eax
        mov ecx, COUNT
.next:  add eax, [rdi + 4 * rcx - 4]
        loop .next
        ret
section .data
table:  times COUNT dd 0x10
