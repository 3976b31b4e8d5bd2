/* Stands in for ESP-IDF's header of the same name. The build defines what the chip has. */
#ifndef SIM_SOC_SOC_CAPS_H
#define SIM_SOC_SOC_CAPS_H

#ifdef SIM_ENGINE_SHA512
#define SOC_SHA_SUPPORT_SHA512 1
#endif

#ifdef SIM_ENGINE_BIGNUM
#define SOC_RSA_MAX_BIT_LEN SIM_BIGNUM_BITS
#endif

#endif
