/* The FreeRTOS port on the real kernel. Runs the scenario that its argument names. */
#include <stdbool.h>
#include <string.h>

#include "../emit/expect.h"
#include "kemgen.h"

enum { LOW = 2, WORKER = 5, MIDDLE = 10, HIGH = 15 };

typedef struct {
    StaticTask_t task;
    StackType_t stack[configMINIMAL_STACK_SIZE];
    void (*body)(void);
} thread_t;

static kemgen_t kg;
static SemaphoreHandle_t finished;
static TaskHandle_t first_task;
static volatile bool stop;
static void (*under_the_lock)(void);

static void run_thread(void *thread)
{
    ((thread_t *)thread)->body();
    xSemaphoreGive(finished);
    vTaskSuspend(NULL);
}

static TaskHandle_t spawn(void (*body)(void), UBaseType_t priority)
{
    static thread_t threads[8];
    static size_t used;
    thread_t *const thread = &threads[used++];

    thread->body = body;
    return xTaskCreateStatic(run_thread, "test", configMINIMAL_STACK_SIZE, thread, priority,
                             thread->stack, &thread->task);
}

static void join(int threads)
{
    while (threads-- > 0) {
        EXPECT(xSemaphoreTake(finished, portMAX_DELAY));
    }
}

static int generator(void *arg, uint8_t *out, size_t len)
{
    void (*const hook)(void) = under_the_lock;

    under_the_lock = NULL;
    if (hook != NULL) {
        hook();
    }
    return kemgen_random_host(arg, out, len);
}

static int open_context(int core, int priority)
{
    const kemgen_config_t config = {generator, NULL, core, priority};

    return kemgen_init(&kg, &config);
}

/* Known answers, then a fresh key. */
static void work(void)
{
    kemgen_mlkem768_self_test_t t;

    EXPECT(kemgen_mlkem768_self_test(&kg, &t) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_keygen(&kg, t.answers.ek, t.answers.dk) == KEMGEN_OK);
    EXPECT(kemgen_mlkem768_pairwise_test(&kg, t.answers.ek, t.answers.dk) == KEMGEN_OK);
}

/* Long enough for ticks to fall inside calls. */
static void keep_working(void)
{
    for (const TickType_t start = xTaskGetTickCount(); xTaskGetTickCount() - start < 100;) {
        work();
    }
}

static void late_worker(void)
{
    const TickType_t start = xTaskGetTickCount();

    shim.start_delay = pdMS_TO_TICKS(50);
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    work();
    EXPECT(KEMGEN_CORES == 1 || xTaskGetTickCount() - start >= shim.start_delay);
    kemgen_deinit(&kg);
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK); /* closed before it starts */
}

static void choice_of_core(void)
{
    for (shim.current_core = 0; shim.current_core < portNUM_PROCESSORS; shim.current_core++) {
        EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
        EXPECT(KEMGEN_CORES == 1 ? !shim.task : shim.task_core != shim.current_core);
        kemgen_deinit(&kg);
        EXPECT(open_context((int)shim.current_core, LOW) == KEMGEN_OK);
        EXPECT(shim.task_core == shim.current_core);
        work();
        kemgen_deinit(&kg);
    }
    EXPECT(KEMGEN_CORES == 1 || open_context(2, WORKER) == KEMGEN_ERR_ARGUMENT);
    EXPECT(KEMGEN_CORES == 1 || open_context(1, configMAX_PRIORITIES) == KEMGEN_ERR_ARGUMENT);
    EXPECT(open_context(1, WORKER) == KEMGEN_OK); /* a single-core build must not pin to it */
}

static void work_with_pauses(void)
{
    for (int round = 0; round < 30; round++) {
        work();
        vTaskDelay(1);
    }
}

static void several_callers(void)
{
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    spawn(keep_working, LOW);
    spawn(keep_working, LOW);
    spawn(work_with_pauses, MIDDLE);
    spawn(work_with_pauses, HIGH);
    keep_working();
    join(4);
}

static uint32_t notifications;

static void flood(void)
{
    while (!stop) {
        xTaskNotifyGive(first_task);
        notifications++;
        xTaskAbortDelay(first_task);
        taskYIELD();
    }
}

/* At one priority, the flood has a turn whenever the caller or the worker blocks. */
static void flooded_caller(void)
{
    EXPECT(open_context(KEMGEN_OTHER_CORE, LOW) == KEMGEN_OK);
    spawn(flood, LOW);
    keep_working();
    stop = true;
    vTaskPrioritySet(NULL, LOW - 1); /* lets it finish */
    join(1);
    EXPECT(notifications > 0 && ulTaskNotifyTake(pdTRUE, 0) == notifications);
}

static void init_and_deinit(void)
{
    const UBaseType_t tasks = uxTaskGetNumberOfTasks();

    for (int round = 0; round < 40; round++) {
        EXPECT(open_context(KEMGEN_OTHER_CORE, round % 5) == KEMGEN_OK);
        if (round % 2 == 0) {
            work();
        }
        kemgen_deinit(&kg);
        EXPECT(uxTaskGetNumberOfTasks() == tasks);
        memset(&kg, 0xA5, sizeof kg); /* the kernel must hold no pointer into it */
    }
}

/* Starves every task below it, until the urgent caller is done. */
static void hog(void)
{
    for (const TickType_t start = xTaskGetTickCount(); !stop;) {
        const bool starved = xTaskGetTickCount() - start > pdMS_TO_TICKS(1000);

        EXPECT(!starved);
    }
}

static void urgent_work(void)
{
    work();
    stop = true;
}

static void start_urgent_caller_and_hog(void)
{
    vTaskSuspendAll();
    spawn(urgent_work, HIGH);
    spawn(hog, MIDDLE);
    xTaskResumeAll();
}

static void expect_the_worker_to_drop_again(void)
{
    join(2);
    work();
    EXPECT(KEMGEN_CORES == 1 || uxTaskPriorityGet(shim.task) == WORKER);
}

static void urgent_caller(void)
{
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    start_urgent_caller_and_hog();
    expect_the_worker_to_drop_again();
}

static void urgent_caller_in_the_queue(void)
{
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    under_the_lock = start_urgent_caller_and_hog;
    work();
    expect_the_worker_to_drop_again();
}

static void expect_refusal(void)
{
    const uint8_t ek[KEMGEN_MLKEM768_EK_BYTES] = {0};

    EXPECT(kemgen_mlkem768_check_ek(&kg, ek, sizeof ek) == KEMGEN_ERR_STATE);
    EXPECT(kemgen_deinit(&kg) == KEMGEN_ERR_STATE);
}

static void generator_that_calls_back_in(void)
{
    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    under_the_lock = expect_refusal;
    work();
    EXPECT(under_the_lock == NULL);
}

static void close_context(void)
{
    EXPECT(kemgen_deinit(&kg) == KEMGEN_OK);
    memset(&kg, 0xA5, sizeof kg); /* no caller may still be waiting in it */
}

/* The lock goes to the most urgent task, and the least urgent is left to find the context shut. */
static void queue_deinit_and_callers(void)
{
    spawn(expect_refusal, LOW - 1);
    spawn(expect_refusal, MIDDLE);
    spawn(close_context, HIGH);
    while (kg.gate.callers < 4) {
        vTaskDelay(2);
    }
    vTaskDelay(2);
}

static void callers_behind_deinit(void)
{
    kemgen_mlkem768_self_test_t t;

    EXPECT(open_context(KEMGEN_OTHER_CORE, WORKER) == KEMGEN_OK);
    under_the_lock = queue_deinit_and_callers;
    EXPECT(kemgen_mlkem768_keygen(&kg, t.answers.ek, t.answers.dk) == KEMGEN_OK);
    join(3);
}

#define SCENARIO(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] = {
    SCENARIO(late_worker),     SCENARIO(choice_of_core),
    SCENARIO(several_callers), SCENARIO(flooded_caller),
    SCENARIO(init_and_deinit), SCENARIO(urgent_caller),
    SCENARIO(urgent_caller_in_the_queue),
    SCENARIO(generator_that_calls_back_in),
    SCENARIO(callers_behind_deinit),
};

static const char *wanted;

static void run_scenario(void)
{
    for (size_t i = 0; i < sizeof scenarios / sizeof scenarios[0]; i++) {
        if (strcmp(scenarios[i].name, wanted) == 0) {
            scenarios[i].run();
            kemgen_deinit(&kg);
            printf("passed on %d cores\n", KEMGEN_CORES);
        }
    }
    exit(0);
}

int main(int count, char **arguments)
{
    static StaticSemaphore_t storage;

    EXPECT(count == 2);
    wanted = arguments[1];
    finished = xSemaphoreCreateCountingStatic(8, 0, &storage);
    first_task = spawn(run_scenario, LOW);
    vTaskStartScheduler();
    return 1;
}
