/* Runs the scenario that a line names, and prints its figures in hexadecimal. */
#include <string.h>

#include "freertos/FreeRTOS.h"
#include "freertos/semphr.h"
#include "freertos/task.h"
#include "sim.h"

static StaticSemaphore_t buffers[3];
static SemaphoreHandle_t go, done, mutex;
static StaticTask_t control_blocks[2];
static StackType_t stacks[2][1024];

static void run(const char *name);

#define now esp_cpu_get_cycle_count
#define SCENARIO(text) if (strcmp(name, text) == 0)
#define TIMED(statement) do { uint32_t t = now(); statement; print(now() - t); } while (0)

static void print(uint32_t value)
{
    for (int shift = 28; shift >= 0; shift -= 4) {
        sim_write(&"0123456789abcdef"[value >> shift & 15], 1);
    }
    sim_write(" ", 1);
}

static void take(SemaphoreHandle_t semaphore)
{
    xSemaphoreTake(semaphore, portMAX_DELAY);
}

static void worker(void *job)
{
    for (;;) {
        take(go);
        ((void (*)(void))job)();
        xSemaphoreGive(done);
    }
}

/* Returns when the worker waits for `go`. */
static TaskHandle_t spawn(int slot, int core, void (*job)(void))
{
    TaskHandle_t task = xTaskCreateStaticPinnedToCore(worker, "worker", sizeof stacks[0], job, 5,
                                                      stacks[slot], &control_blocks[slot], core);
    vTaskDelay(1);
    return task;
}

static void fork_and_join(int core, void (*job)(void))
{
    spawn(0, core, job);
    xSemaphoreGive(go);
    take(done);
}

void app_main(void)
{
    char line[32];
    go = xSemaphoreCreateCountingStatic(2, 0, &buffers[0]);
    done = xSemaphoreCreateCountingStatic(2, 0, &buffers[1]);
    mutex = xSemaphoreCreateMutexStatic(&buffers[2]);
    line[sim_read(line, sizeof line) - 1] = '\0';
    run(line);
    sim_write("\n", 1);
}
