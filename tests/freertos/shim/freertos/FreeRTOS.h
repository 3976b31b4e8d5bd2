/* What ESP-IDF adds to the kernel. The build defines portNUM_PROCESSORS. Cores are only labels:
 * the POSIX port runs one task at a time, as if all were on the same one. */
#ifndef SHIM_FREERTOS_H
#define SHIM_FREERTOS_H

#include <FreeRTOS.h>
#include <task.h>

#define configSTACK_OVERHEAD_TOTAL 0

/* One task runs at a time, so a critical section needs no spin lock. */
typedef int portMUX_TYPE;
#define portMUX_INITIALIZER_UNLOCKED 0
#undef portENTER_CRITICAL
#undef portEXIT_CRITICAL
#define portENTER_CRITICAL(lock) ((void)(lock), vPortEnterCritical())
#define portEXIT_CRITICAL(lock) ((void)(lock), vPortExitCritical())

BaseType_t xPortGetCoreID(void);
TaskHandle_t xTaskCreateStaticPinnedToCore(TaskFunction_t function, const char *name,
                                           uint32_t stack_bytes, void *argument,
                                           UBaseType_t priority, StackType_t *stack,
                                           StaticTask_t *buffer, BaseType_t core);

/* What a test sets, and what it learns of the last pinned task. */
extern struct shim {
    BaseType_t current_core;
    TickType_t start_delay;
    TaskHandle_t task;
    BaseType_t task_core;
} shim;

#endif
