// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PCI devices and mapped memory of Intel's uncore. Each socket gets two PCI buses of its own.
 * Before the driver starts they have the devices that it asks by id, and for a newer CPU a table of
 * units. Afterwards they get one device for each row of the driver's own table.
 */
#include <linux/moduleparam.h>
#include <linux/vmalloc.h>

#include "../intel/uncore.h"

#include "../intel/uncore_discovery.h"
#include "softpmu.h"

#define MAX_SOCKETS 4
#define BUSES_OF_SOCKET 2
#define FIRST_BUS 0x80
#define NR_DEVFNS 256
#define CONFIG_SIZE 4096
#define HEADER_SIZE 0x40
#define FIRST_EXTENDED_CAPABILITY 0x100
#define MAP_SIZE SZ_64K
#define UNIT_INSTANCES 2
#define TABLE_STRIDE 4

/*
 * The boot options. A device is 0xBDDIIII: its bus within the socket, its devfn and its id. A unit
 * is 0xATT: how it is accessed, as enum uncore_access_type says, and its type.
 */
static uint devices[16], units[32];
static int nr_devices, nr_units;

module_param_array(devices, uint, &nr_devices, 0);
module_param_array(units, uint, &nr_units, 0);

static struct soft_bus {
	struct pci_sysdata sysdata;
	struct pci_bus *pci;
	u8 *config[NR_DEVFNS];
} buses[MAX_SOCKETS * BUSES_OF_SOCKET];

struct mapping {
	resource_size_t address;
	struct list_head node;
	u8 memory[MAP_SIZE];
};

static LIST_HEAD(mappings);
static DEFINE_MUTEX(mappings_lock);

void __iomem *soft_ioremap(resource_size_t address, unsigned long size)
{
	struct mapping *mapping;

	guard(mutex)(&mappings_lock);
	list_for_each_entry(mapping, &mappings, node)
		if (mapping->address == address)
			return (__force void __iomem *)mapping->memory;
	mapping = size <= MAP_SIZE ? vzalloc(sizeof(*mapping)) : NULL;
	if (!mapping)
		return NULL;
	mapping->address = address;
	list_add(&mapping->node, &mappings);
	return (__force void __iomem *)mapping->memory;
}

void soft_writel(u32 value, volatile void __iomem *address)
{
	soft_note_write((__force unsigned long)address, value);
	__raw_writel(value, address);
}

static int read_config(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 *value)
{
	const u8 *config = buses[bus->number - FIRST_BUS].config[devfn];

	*value = config ? 0 : U32_MAX;
	if (config)
		memcpy(value, config + where, size);
	return PCIBIOS_SUCCESSFUL;
}

static int write_config(struct pci_bus *bus, unsigned int devfn, int where, int size, u32 value)
{
	u8 *config = buses[bus->number - FIRST_BUS].config[devfn];

	soft_note_write(where, value);
	if (config && where >= HEADER_SIZE)
		memcpy(config + where, &value, size);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops soft_pci_ops = { .read = read_config, .write = write_config };

/* The drivers ask various devices for these, and here every device answers them all. */
static void __init fill_config(u32 *config, u32 socket)
{
	/* The socket's node id, and a map in which node N is socket N. */
	config[0x40 / 4] = config[0xc0 / 4] = socket;
	config[0x54 / 4] = config[0xd4 / 4] = 076543210;
	/* A client's two windows of memory, switched on. */
	config[0x48 / 4] = config[0x68 / 4] = 0xfed00001;
	/* A server with every ring stop, and with two CHAs. */
	config[0x94 / 4] = 0xc0;
	config[0x9c / 4] = 0x3;
	/* The capability that leads to the table of units, through the first BAR. */
	config[FIRST_EXTENDED_CAPABILITY / 4] = UNCORE_EXT_CAP_ID_DISCOVERY;
	config[(FIRST_EXTENDED_CAPABILITY + UNCORE_DISCOVERY_DVSEC_OFFSET) / 4] =
		UNCORE_DISCOVERY_DVSEC_ID_PMON;
	config[PCI_BASE_ADDRESS_0 / 4] = SOFT_DISCOVERY_TABLE + socket * MAP_SIZE;
}

static int __init add_device(struct soft_bus *bus, u32 devfn, u16 id)
{
	u32 *config = kzalloc(CONFIG_SIZE, GFP_KERNEL);
	struct pci_dev *device;

	if (!config)
		return -ENOMEM;
	config[PCI_VENDOR_ID / 4] = id << 16 | PCI_VENDOR_ID_INTEL;
	/* Linux lets a host bridge have the extended registers without being PCI Express. */
	config[PCI_CLASS_REVISION / 4] = PCI_CLASS_BRIDGE_HOST << 16;
	bus->config[devfn] = (u8 *)config;
	device = pci_scan_single_device(bus->pci, devfn);
	if (!device)
		return -ENODEV;
	fill_config(config, (bus - buses) / BUSES_OF_SOCKET);
	pci_bus_add_device(device);
	return 0;
}

static u32 __init last_free_devfn(const struct soft_bus *bus)
{
	u32 devfn = NR_DEVFNS - 1;

	while (bus->config[devfn])
		devfn--;
	return devfn;
}

/* The address of a unit's control register. It is made up, and only has to be the unit's own. */
static u64 __init place_unit(u32 socket, enum uncore_access_type access, u32 number)
{
	struct soft_bus *bus = &buses[socket * BUSES_OF_SOCKET];
	const u32 devfn = last_free_devfn(bus);

	if (access == UNCORE_ACCESS_MSR)
		return 0x8000 + number * 0x20;
	if (access == UNCORE_ACCESS_MMIO)
		return 0x50000000 + (socket << 24) + number * MAP_SIZE;
	if (add_device(bus, devfn, 0xfffe))
		return 0;
	return bus->pci->number << UNCORE_DISCOVERY_PCI_BUS_OFFSET |
	       devfn << UNCORE_DISCOVERY_PCI_DEVFN_OFFSET | 0x400;
}

static int __init add_table(u32 socket)
{
	u64 *table =
		(__force u64 *)soft_ioremap(SOFT_DISCOVERY_TABLE + socket * MAP_SIZE, MAP_SIZE);

	if (!table)
		return -ENOMEM;
	*(struct uncore_global_discovery *)table = (struct uncore_global_discovery){
		.stride = TABLE_STRIDE, .max_units = nr_units * UNIT_INSTANCES, .ctl = 0x7000
	};
	for (u32 i = 0; i < nr_units * UNIT_INSTANCES; i++) {
		const enum uncore_access_type access = units[i / UNIT_INSTANCES] >> 8;

		table += TABLE_STRIDE;
		*(struct uncore_unit_discovery *)table = (struct uncore_unit_discovery){
			.num_regs = 4,
			.bit_width = 48,
			.ctl_offset = access == UNCORE_ACCESS_MSR ? 2 : 0x40,
			.ctr_offset = 8,
			.access_type = access,
			.ctl = place_unit(socket, access, i),
			.box_type = (u8)units[i / UNIT_INSTANCES],
			.box_id = i % UNIT_INSTANCES,
		};
	}
	return 0;
}

static int __init add_socket(u32 socket)
{
	struct soft_bus *first = &buses[socket * BUSES_OF_SOCKET];

	for (struct soft_bus *bus = first; bus < first + BUSES_OF_SOCKET; bus++) {
		LIST_HEAD(resources);

		bus->sysdata.node = NUMA_NO_NODE;
		bus->pci = pci_create_root_bus(NULL, FIRST_BUS + (bus - buses), &soft_pci_ops,
					       &bus->sysdata, &resources);
		if (!bus->pci)
			return -ENOMEM;
	}
	for (int i = 0; i < nr_devices; i++)
		if (add_device(first + (devices[i] >> 24 & 1), devices[i] >> 16 & 0xff, devices[i]))
			return -ENODEV;
	return add_table(socket);
}

static u32 __init nr_sockets(void)
{
	return nr_devices || nr_units ? min(topology_max_packages(), MAX_SOCKETS) : 0;
}

static int __init add_sockets(void)
{
	for (u32 socket = 0; socket < nr_sockets(); socket++)
		WARN_ON(add_socket(socket));
	return 0;
}
rootfs_initcall(add_sockets);

static bool __init was_given(u16 id)
{
	for (int i = 0; i < nr_devices; i++)
		if ((u16)devices[i] == id)
			return true;
	return false;
}

/* Ivy Bridge-EP's table has a third R3QPI link, and its driver has room for two. */
static bool __init has_room(const struct pci_device_id *id)
{
	const u32 type = UNCORE_PCI_DEV_TYPE(id->driver_data);

	return type == UNCORE_EXTRA_PCI_DEV ||
	       UNCORE_PCI_DEV_IDX(id->driver_data) < uncore_pci_uncores[type]->num_boxes;
}

/* Where several units have one id, the driver tells them apart by their place on the bus. */
static int __init add_unit_device(struct soft_bus *bus, const struct pci_device_id *id)
{
	u32 devfn = PCI_DEVFN(UNCORE_PCI_DEV_DEV(id->driver_data),
			      UNCORE_PCI_DEV_FUNC(id->driver_data));

	if (!devfn)
		devfn = last_free_devfn(bus);
	if (bus->config[devfn])
		bus++;
	return bus->config[devfn] ? -EBUSY : add_device(bus, devfn, id->device);
}

static int __init add_unit_devices(void)
{
	for (u32 socket = 0; uncore_pci_driver && socket < nr_sockets(); socket++)
		for (const struct pci_device_id *id = uncore_pci_driver->id_table; id->vendor; id++)
			WARN_ON(!was_given(id->device) && has_room(id) &&
				add_unit_device(&buses[socket * BUSES_OF_SOCKET], id));
	return 0;
}
late_initcall(add_unit_devices);
