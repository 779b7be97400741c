#!/usr/bin/env bash
eval "$(deltamatch completion bash)"
