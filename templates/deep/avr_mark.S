/* On an AVR the simulator stops at this function, to learn that a task starts or ends. */
    .section .text.sim_task, "ax", @progbits
    .global sim_task
    .type sim_task, @function
sim_task:
    ret
    .size sim_task, . - sim_task
