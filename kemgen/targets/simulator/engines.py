"""The chip's crypto engines, behind the calls of Mbed TLS and ESP-IDF that reach them.

Each lock is a mutex of the RTOS. A call on SHA or AES is work for its core from start to end. The
big-number engine keeps its own time, and a core that waits for it polls, and so is busy.
"""

import hashlib
import struct
from dataclasses import dataclass
from functools import partial

from kemgen.errors import CheckError
from kemgen.targets import engine_costs
from kemgen.targets.description import Target
from kemgen.targets.simulator.clock import Clock, Service, Steps, Task
from kemgen.targets.simulator.memory import Memory
from kemgen.targets.simulator.semaphores import Semaphores

# As in firmware_host/sim/include.
_AES_CONTEXT = struct.Struct("<Bx32s")  # the key's length, and the key
_NUMBER = struct.Struct("<IhH")  # the address of the words, the sign, and their count

_BLOCK_BYTES = 16


class _Locks:
    def __init__(self, target: Target, clock: Clock, memory: Memory) -> None:
        self._chip = target.chip
        self._mutexes = Semaphores(target.sync, clock, memory, object_bytes=0)
        names = dict.fromkeys(lock for _, lock in target.engines)
        handles = {name: self._mutexes.system_mutex() for name in names}
        self._handles = {engine: handles[lock] for engine, lock in target.engines}

    def take(self, caller: Task, engine: str) -> None:
        """The caller holds the lock by the time that it runs again."""
        if self._holder(engine) is caller:
            raise CheckError(f"it already holds the lock of the {engine} engine")
        self._mutexes.take(caller, self._handles[engine])

    def give(self, caller: Task, engine: str) -> None:
        self.require(caller, engine)
        self._mutexes.give(caller, self._handles[engine])

    def require(self, caller: Task, engine: str) -> None:
        if self._holder(engine) is not caller:
            raise CheckError(f"it does not hold the lock of the {engine} engine")

    def _holder(self, engine: str) -> Task | None:
        if engine not in self._handles:
            raise CheckError(f"the {self._chip} has no {engine} engine")
        return self._mutexes.holder(self._handles[engine])


class _ShaAndAes:
    def __init__(self, target: Target, locks: _Locks, memory: Memory) -> None:
        self._lock_cycles = target.sync.take_cycles + target.sync.give_cycles
        self._locks = locks
        self._memory = memory
        self.services: dict[str, Service] = {
            "mbedtls_sha256": partial(self._hash, "sha256"),
            "mbedtls_sha512": partial(self._hash, "sha512"),
            "mbedtls_aes_init": self._clear_key,
            "mbedtls_aes_free": self._clear_key,
            "mbedtls_aes_setkey_enc": self._set_key,
            "mbedtls_aes_crypt_ctr": self._encrypt,
        }

    def _hash(
        self, engine: str, caller: Task, data: int, length: int, out: int, truncated: int
    ) -> Steps:
        if truncated:
            raise CheckError("the simulator has no SHA-224 or SHA-384")
        yield from self._occupy(caller, engine, engine_costs.HASH_CALL_CYCLES[engine])
        message = self._memory.read(data, length) if length else b""
        self._memory.write(out, hashlib.new(engine, message).digest())
        return 0

    def _clear_key(self, caller: Task, context: int) -> None:
        self._memory.write(context, bytes(_AES_CONTEXT.size))

    def _set_key(self, caller: Task, context: int, key: int, bits: int) -> int:
        if bits not in (128, 256):
            raise CheckError(f"the simulator has no AES keys of {bits} bits")
        self._memory.write(context, _AES_CONTEXT.pack(bits // 8, self._memory.read(key, bits // 8)))
        return 0

    def _encrypt(
        self,
        caller: Task,
        context: int,
        length: int,
        offset: int,
        counter: int,
        last_block: int,
        data: int,
        out: int,
    ) -> Steps:
        from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

        read, write = self._memory.read, self._memory.write
        key_bytes, key = _AES_CONTEXT.unpack(read(context, _AES_CONTEXT.size))
        if key_bytes not in (16, 32):
            raise CheckError("that AES context has no key")
        if length % _BLOCK_BYTES or any(read(offset, 4)):
            raise CheckError("the simulator encrypts only whole blocks")
        yield from self._occupy(caller, "aes", engine_costs.aes_cycles(length))
        first = read(counter, _BLOCK_BYTES)
        cipher = Cipher(algorithms.AES(key[:key_bytes]), modes.CTR(first))
        stream = cipher.encryptor().update(bytes(length))
        write(out, (int.from_bytes(read(data, length)) ^ int.from_bytes(stream)).to_bytes(length))
        write(last_block, stream[-_BLOCK_BYTES:])
        following = (int.from_bytes(first) + length // _BLOCK_BYTES) % 256**_BLOCK_BYTES
        write(counter, following.to_bytes(_BLOCK_BYTES))
        return 0

    def _occupy(self, caller: Task, engine: str, cycles: int) -> Steps:
        """Keep the caller busy for a call. Its cycles include the cost of an uncontended lock."""
        self._locks.take(caller, engine)
        yield
        caller.work_cycles = max(0, cycles - self._lock_cycles)
        yield
        self._locks.give(caller, engine)
        return None


@dataclass(frozen=True)
class _Product:
    content: bytes
    done_at: float


class _BigNumbers:
    def __init__(self, target: Target, locks: _Locks, clock: Clock, memory: Memory) -> None:
        self._most_bits = target.bignum_bits
        self._locks = locks
        self._clock = clock
        self._memory = memory
        self._product: _Product | None = None  # kept until the firmware reads it
        self.content = b""  # assumed to stay in the engine until the engine is next enabled
        self.services: dict[str, Service] = {
            "esp_mpi_enable_hardware_hw_op": self._enable,
            "esp_mpi_disable_hardware_hw_op": self._disable,
            "esp_mpi_mul_mpi_hw_op": self._multiply,
            "mpi_ll_get_int_status": self._wait,
            "mpi_hal_read_result_hw_op": self._read,
        }

    def _enable(self, caller: Task) -> Steps:
        self._locks.take(caller, "bignum")
        yield
        self._product, self.content = None, b""
        caller.work_cycles = engine_costs.BIGNUM_ENABLE_CYCLES
        return None

    def _disable(self, caller: Task) -> None:
        self._locks.give(caller, "bignum")

    def _multiply(self, caller: Task, x: int, y: int, words: int) -> Steps:
        self._locks.require(caller, "bignum")
        if self.content:
            raise CheckError("the bignum engine must be enabled anew for each product")
        if 2 * 32 * words > self._most_bits:
            raise CheckError(f"that product does not fit the engine's {self._most_bits} bits")
        if words not in engine_costs.MULTIPLY_CYCLES:
            known = " and ".join(map(str, engine_costs.MULTIPLY_CYCLES))
            raise CheckError(f"the simulator has costs for {known} words, and not for {words}")
        a, b = self._number(x, words), self._number(y, words)
        caller.work_cycles = engine_costs.write_cycles(2 * words)
        yield
        product = (a * b).to_bytes(8 * words, "little")
        self._product = _Product(product, self._clock.now + engine_costs.MULTIPLY_CYCLES[words])
        self.content = a.to_bytes(4 * words, "little") + product
        return None

    def _wait(self, caller: Task) -> bool:
        caller.polls_until = self._started(caller).done_at
        return False

    def _read(self, caller: Task, out: int, capacity: int, words: int) -> Steps:
        product = self._started(caller)
        if words > capacity or 4 * words > len(product.content):
            raise CheckError(f"{words} words are more than the product or its buffer has")
        caller.polls_until = product.done_at
        yield
        self._product = None
        self._memory.write(out, product.content[: 4 * words].ljust(4 * capacity, b"\0"))
        caller.work_cycles = engine_costs.read_cycles(words)
        return None

    def _started(self, caller: Task) -> _Product:
        self._locks.require(caller, "bignum")
        if self._product is None:
            raise CheckError("it would wait for ever, since the bignum engine has no job")
        return self._product

    def _number(self, address: int, words: int) -> int:
        limbs, _, count = _NUMBER.unpack(self._memory.read(address, _NUMBER.size))
        return int.from_bytes(self._memory.read(limbs, 4 * min(count, words)), "little")


class Engines:
    def __init__(self, target: Target, clock: Clock, memory: Memory) -> None:
        locks = _Locks(target, clock, memory)
        self._big_numbers = _BigNumbers(target, locks, clock, memory)
        self.services = _ShaAndAes(target, locks, memory).services | self._big_numbers.services

    @property
    def content(self) -> bytes:
        """What was left in the big-number engine."""
        return self._big_numbers.content
