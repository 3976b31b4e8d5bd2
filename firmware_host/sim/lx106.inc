/* Teaches the GNU assembler for the lx106 core the ESP32's instructions that it lacks. It is read
 * before every file, the compiler's output included. */

.irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .set .Lregister_a\n, \n
.endr
.set .Lregister_sp, 1

/* An instruction from its six fields. */
.macro encode op2, op1, r, s, t, op0
    .byte (\t) << 4 | (\op0), (\r) << 4 | (\s), (\op2) << 4 | (\op1)
.endm

.macro require value, low, high, step
    .if (\value) < (\low) || (\value) > (\high) || (\value) % (\step)
        .error "the operand \value is not a multiple of \step from \low to \high"
    .endif
.endm

/* Calls and returns are assembled as their unwindowed forms. The label tells kemgen which bits to
 * set after linking. */
.macro windowed bits, plain:vararg
windowed.\bits\().\@:
    \plain
.endm

.macro define_calls size, bits
    .macro call\size function
        .ifdef long_calls
            movi a\size, \function
            windowed \bits, callx0 a\size
        .else
            windowed \bits, call0 \function
        .endif
    .endm
    .macro callx\size as
        windowed \bits, callx0 \as
    .endm
.endm
define_calls 4, 1
define_calls 8, 2
define_calls 12, 3

.macro retw
    windowed 1, ret
.endm
.macro retw.n
    windowed 1, ret.n
.endm

.macro entry as, bytes:vararg
    require (\bytes), 0, 32760, 8
    .set .Lfunction, .
    .byte 0x36, ((\bytes) >> 3 & 15) << 4 | .Lregister_\as, (\bytes) >> 7
.endm

/* The body's first instruction must not cross a word boundary, so it has to start 0 or 1 bytes
 * into a word. Where it would not, a NOP.N goes first. Functions start on a word boundary. */
.macro zero_overhead_loop r, as, end
.Lunpadded\@:
    .skip (.Lunpadded\@ + 3 - .Lfunction) >> 1 & 1, 0x3D
    .skip (.Lunpadded\@ + 3 - .Lfunction) >> 1 & 1, 0xF0
    .byte 0x76, \r << 4 | .Lregister_\as, \end - .Lbody\@ - 1
.Lbody\@:
.endm

/* A body of more than 256 bytes. As Espressif's assembler does, it sets the loop's registers by hand,
 * and then gives the count back. */
.macro long_loop r, as, end
    .if \r == 9
        beqz \as, \end
    .elseif \r == 10
        blti \as, 1, \end
    .endif
    addi \as, \as, -1
    wsr \as, lcount
    movi \as, .Lbody\@
    wsr \as, lbeg
    movi \as, \end
    wsr \as, lend
    isync
    rsr \as, lcount
    addi \as, \as, 1
.Lbody\@:
.endm

.macro define_loop name, r
    .macro \name as, end
        .ifdef .Lkemgen_long_loops
            long_loop \r, \as, \end
        .else
            zero_overhead_loop \r, \as, \end
        .endif
    .endm
.endm
define_loop loop, 8
define_loop loopnez, 9
define_loop loopgtz, 10

.macro define_arithmetic name, op2, op1
    .macro \name ar, as, at
        encode \op2, \op1, .Lregister_\ar, .Lregister_\as, .Lregister_\at, 0
    .endm
.endm
define_arithmetic saltu, 6, 2
define_arithmetic salt, 7, 2
define_arithmetic muluh, 10, 2
define_arithmetic mulsh, 11, 2
define_arithmetic quou, 12, 2
define_arithmetic quos, 13, 2
define_arithmetic remu, 14, 2
define_arithmetic rems, 15, 2
define_arithmetic min, 4, 3
define_arithmetic max, 5, 3
define_arithmetic minu, 6, 3
define_arithmetic maxu, 7, 3

.macro define_narrowing name, op2
    .macro \name ar, as, bit:vararg
        require (\bit), 7, 22, 1
        encode \op2, 3, .Lregister_\ar, .Lregister_\as, ((\bit)-7), 0
    .endm
.endm
define_narrowing sext, 2
define_narrowing clamps, 3

.macro define_window_access name, op2
    .macro \name at, as, offset:vararg
        require (\offset), -64, -4, 4
        encode \op2, 9, ((\offset)/4+16), .Lregister_\as, .Lregister_\at, 0
    .endm
.endm
define_window_access l32e, 0
define_window_access s32e, 4

.macro define_ordered_access name, r
    .macro \name at, as, offset:vararg
        require (\offset), 0, 1020, 4
        encode ((\offset)>>6), ((\offset)>>2&15), \r, .Lregister_\as, .Lregister_\at, 2
    .endm
.endm
define_ordered_access l32ai, 11
define_ordered_access s32c1i, 14
define_ordered_access s32ri, 15

.macro movsp at, as
    encode 0, 0, 1, .Lregister_\as, .Lregister_\at, 0
.endm
.macro rotw quads
    require (\quads), -8, 7, 1
    encode 4, 0, 8, 0, ((\quads)&15), 0
.endm
.macro rfwo
    encode 0, 0, 3, 4, 0, 0
.endm
.macro rfwu
    encode 0, 0, 3, 5, 0, 0
.endm

.set .Lspecial_lbeg, 0
.set .Lspecial_lend, 1
.set .Lspecial_lcount, 2
.set .Lspecial_scompare1, 12
.set .Lspecial_windowbase, 72
.set .Lspecial_windowstart, 73

/* An underscore reaches the assembler's own instruction, for the registers that it knows. */
.macro define_special name, op2, op1
    .macro \name at, sr
        .ifdef .Lspecial_\sr
            encode \op2, \op1, (.Lspecial_\sr>>4), (.Lspecial_\sr&15), .Lregister_\at, 0
        .else
            _\name \at, \sr
        .endif
    .endm
.endm
define_special rsr, 0, 3
define_special wsr, 1, 3
define_special xsr, 6, 1
