# What the scripts know of each board. Source this file.

# Sets the variables for a board.
#
# With -icount, QEMU's clock advances 2^shift ns for each instruction. The shifts here make an
# instruction last two ticks of the board's timer or more, so that counts are exact.
choose_board() {
    case $1 in
    m4)
        target=thumbv7em-none-eabihf
        qemu=(qemu-system-arm -machine mps2-an386 -icount shift=7)
        ticks_per_instruction=3.2
        model_address=0x20000
        model_end=0x400000
        ;;
    m0)
        target=thumbv6m-none-eabi
        qemu=(qemu-system-arm -machine microbit -icount shift=7)
        ticks_per_instruction=2.048
        model_address=0x20000
        model_end=0x40000
        ;;
    rv32)
        target=riscv32imac-unknown-none-elf
        qemu=(qemu-system-riscv32 -machine virt -bios none -icount shift=0)
        ticks_per_instruction=1
        model_address=0x80020000
        model_end=0x80400000
        ;;
    *)
        echo "error: there is no board \`$1\`; choose m4, m0 or rv32" >&2
        exit 2
        ;;
    esac
    model_address=${GKNN_MODEL_ADDRESS:-$model_address}
}
