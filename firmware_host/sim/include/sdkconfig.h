/* Stands in for a project's configuration. The build defines the chip, cores, clock and engines. */
#ifndef SIM_SDKCONFIG_H
#define SIM_SDKCONFIG_H

#ifdef __XTENSA__
#define CONFIG_IDF_TARGET_ARCH_XTENSA 1
#else
#define CONFIG_IDF_TARGET_ARCH_RISCV 1
#endif

#define CONFIG_FREERTOS_HZ 100

#ifdef SIM_ENGINE_AES
#define CONFIG_MBEDTLS_HARDWARE_AES 1
#endif
#ifdef SIM_ENGINE_SHA256
#define CONFIG_MBEDTLS_HARDWARE_SHA 1
#endif
#ifdef SIM_ENGINE_BIGNUM
#define CONFIG_MBEDTLS_HARDWARE_MPI 1
#endif

#if CONFIG_FREERTOS_NUMBER_OF_CORES == 1
#define CONFIG_FREERTOS_UNICORE 1
#endif

#endif
