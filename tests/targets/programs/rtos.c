/* The calls of FreeRTOS, well and badly used. */
#include "scenarios.h"

static volatile uint32_t seen;

_Static_assert(sizeof buffers[0] == 84 && sizeof control_blocks[0] == 352, "ESP-IDF's sizes");

/* Takes one cycle a turn. */
static __attribute__((noinline)) void work(uint32_t turns)
{
    __asm__ volatile("loop %0, 1f\n nop\n 1:" : : "r"(turns));
}

static void note_time(void) { seen = now(); }
static void long_work(void) { work(1000000); }
static void suspend(void) { vTaskSuspend(NULL); }
static void overflow(void) { volatile char big[2000]; big[0] = 0; seen = big[0]; }
static void hold_mutex(void) { take(mutex); seen = seen * 10 + 2; xSemaphoreGive(mutex); }
static void returns(void *unused) { (void)unused; }

static void note_place(void)
{
    print((uint32_t)xPortGetCoreID());
    print((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stacks[0]);
}

static void run(const char *name)
{
    SCENARIO("costs") {
        TIMED(xSemaphoreGive(go));
        TIMED(take(go));
        TIMED(take(mutex));
        TIMED(xSemaphoreGive(mutex));
        TIMED(vTaskPrioritySet(NULL, 3));
    }
    SCENARIO("wake") {
        spawn(0, 1, note_time);
        uint32_t start = now();
        TIMED(xSemaphoreGive(go));
        take(done);
        print(seen - start);
    }
    SCENARIO("contention") {
        spawn(0, 1, long_work);
        TIMED(work(3000000));
        TIMED(xSemaphoreGive(go); work(3000000));
    }
    SCENARIO("instructions") {
        uint32_t before = sim_instructions();
        fork_and_join(1, long_work);
        print(sim_instructions() - before);
    }
    SCENARIO("one core") {
        spawn(0, 0, long_work);
        spawn(1, 0, long_work);
        TIMED(xSemaphoreGive(go); xSemaphoreGive(go); take(done); take(done));
    }
    SCENARIO("counting") {
        for (int i = 0; i < 3; i++) print((uint32_t)xSemaphoreGive(go));
        for (int i = 0; i < 3; i++) print((uint32_t)xSemaphoreTake(go, 0));
        TIMED(print((uint32_t)xSemaphoreTake(go, 2)));
        TIMED(xSemaphoreGive(go));
    }
    SCENARIO("mutex") {
        take(mutex);
        spawn(0, 1, hold_mutex);
        xSemaphoreGive(go);
        work(50000);
        seen = 1;
        xSemaphoreGive(mutex);
        take(done);
        print(seen);
    }
    SCENARIO("life") {
        for (int i = 0; i < 2; i++) {
            TaskHandle_t task = spawn(0, 1, suspend);
            print(eTaskGetState(task));
            vTaskPrioritySet(task, uxTaskPriorityGet(task) + uxTaskPriorityGet(NULL));
            print(uxTaskPriorityGet(task));
            xSemaphoreGive(go);
            while (eTaskGetState(task) != eSuspended) {}
            vTaskDelete(task);
        }
    }
    SCENARIO("place") fork_and_join(1, note_place);
    SCENARIO("deadlock") fork_and_join(1, suspend);
    SCENARIO("overflow") fork_and_join(1, overflow);
    SCENARIO("third core") fork_and_join(2, note_time);
    SCENARIO("reused task") spawn(0, 1, note_time), spawn(0, 1, note_time);
    SCENARIO("deleted") vSemaphoreDelete(go), take(go);
    SCENARIO("deleted in use") spawn(0, 1, note_time), vSemaphoreDelete(go);
    SCENARIO("foreign mutex") xSemaphoreGive(mutex);
    SCENARIO("no task") vTaskDelete((TaskHandle_t)stacks);
    SCENARIO("priority") vTaskPrioritySet(NULL, configMAX_PRIORITIES);
    SCENARIO("no buffer") xSemaphoreCreateMutexStatic(NULL);
    SCENARIO("exit") sim_exit(-3);
    SCENARIO("endless") for (;;) now();
    SCENARIO("returns") {
        xTaskCreateStaticPinnedToCore(returns, "brief", 1024, NULL, 1, stacks[0], control_blocks,
                                      tskNO_AFFINITY);
        take(done);
    }
}
