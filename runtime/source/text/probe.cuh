// Describes types to warpwatch, a note for each. On the GPU a note is a comment in the PTX, which costs no machine
// code; on the host it is a call. Notes are padded with zeros to three numbers:
//   ww kernel PARAMETERS         a function, followed by its parameters
//   ww scalar KIND SIZE          a number; KIND is 1 signed, 2 unsigned, 3 real, 4 bool, 5 bfloat16
//   ww pointer CONST             a pointer, followed by what it points to
//   ww array COUNT               an array, followed by its element
//   ww struct SIZE ALIGN FIELDS  a struct, followed by its fields; none when they cannot be listed
// It stands above the user's source, out of reach of macros such as N. It has no static members: NVRTC would make
// them device variables, and a module with any takes twice as long to load.
struct __half;
struct __nv_bfloat16;
namespace warpwatch_probe {
#if defined(__CUDACC__) && !defined(WW_EXPORT) // A module that exports functions describes those of the host.
#define WW_INLINE __device__ __forceinline__
#define WW_NOTE(word, a, b, c) asm volatile("// ww " word " %0 %1 %2" ::"n"((int)(a)), "n"((int)(b)), "n"((int)(c)))
#else
static void (*note)(void *listener, const char *word, int a, int b, int c);
static void *listener;
#define WW_INLINE inline
#define WW_NOTE(word, a, b, c) note(listener, word, a, b, c)
#endif
#define WW_SAY WW_INLINE static void
template <class T, int Depth, bool Class = __is_class(T) || __is_union(T), bool Enum = __is_enum(T)>
struct type {
    WW_SAY describe() {
        WW_NOTE("scalar", T(0.5) != T(0) ? 3 : T(-1) < T(0) ? 1 : 2, sizeof(T), 0);
    }
};
template <int Kind, int Size> struct scalar {
    WW_SAY describe() { WW_NOTE("scalar", Kind, Size, 0); }
};
template <int Size, int Align, int Fields> struct record {
    WW_SAY describe() { WW_NOTE("struct", Size, Align, Fields); }
};
template <class T> struct plain { using is = T; enum { constant = 0 }; };
template <class T> struct plain<const T> { using is = T; enum { constant = 1 }; };
template <class T> struct plain<volatile T> : plain<T> {};
template <class T> struct plain<const volatile T> : plain<const T> {};
template <class T> struct plain<T *__restrict__> : plain<T *> {};
template <class T, int Depth = 0> using of = type<typename plain<T>::is, Depth>;

template <int D> struct type<bool, D, false, false> : scalar<4, 1> {};
template <int D> struct type<void, D, false, false> : record<0, 1, 0> {};
template <int D> struct type<__half, D, true, false> : scalar<3, 2> {};
template <int D> struct type<__nv_bfloat16, D, true, false> : scalar<5, 2> {};
template <class T, int D> struct type<T, D, false, true> : type<__underlying_type(T), D> {};
template <class R, class... A, int D> struct type<R(A...), D, false, false> : record<0, 1, 0> {};
template <class T, int D> struct type<T *, D, false, false> {
    WW_SAY describe() {
        WW_NOTE("pointer", plain<T>::constant, 0, 0);
        // Only an argument's own pointee matters, and stopping there ends a linked list's recursion.
        if constexpr (D == 0) of<T, 1>::describe(); else record<0, 1, 0>::describe();
    }
};
template <class T, int D> struct type<T &, D, false, false> : type<T *, D> {};
template <class T, decltype(sizeof 0) N, int D> struct type<T[N], D, false, false> {
    WW_SAY describe() {
        WW_NOTE("array", N, 0, 0);
        of<T, 1>::describe();
    }
};

// An aggregate reveals its fields to a value that converts to anything.
struct field {
    template <class T> WW_INLINE operator T() const {
        of<T, 1>::describe();
        return T();
    }
};
template <class Void, class T, class... F> struct takes { enum : bool { value = false }; };
template <class T, class... F> struct takes<decltype((void)T{F()...}), T, F...> { enum : bool { value = true }; };
template <class T, class... F> WW_SAY list_fields() {
    if constexpr (sizeof...(F) > 64) {
        record<sizeof(T), alignof(T), 0>::describe();
    } else if constexpr (takes<void, T, F..., field>::value) {
        list_fields<T, F..., field>();
    } else {
        record<sizeof(T), alignof(T), sizeof...(F)>::describe();
        if constexpr (sizeof...(F) > 0) (void)T{F()...};
    }
}
template <class T, int D> struct type<T, D, true, false> {
    WW_SAY describe() {
        if constexpr (__is_aggregate(T) && !__is_union(T) && __is_trivially_copyable(T)) list_fields<T>();
        else record<sizeof(T), alignof(T), 0>::describe();
    }
};

template <class Kernel> struct kernel;
template <class R, class... A> struct kernel<R (*)(A...)> {
    WW_SAY describe() {
        WW_NOTE("kernel", sizeof...(A), 0, 0);
        (of<A>::describe(), ...);
    }
};
} // namespace warpwatch_probe
