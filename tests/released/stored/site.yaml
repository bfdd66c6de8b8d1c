solutions: ports
device: {python: python3, environment: env.sh, warmup_calls: 1, timed_calls: 2, checked_calls: 1, kernel_details: false}
